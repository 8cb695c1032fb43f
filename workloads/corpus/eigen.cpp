// Multiplies dense matrices with Eigen, and solves equations in two ways.

#include "inputs.h"

#include <eigen3/Eigen/Cholesky>
#include <eigen3/Eigen/LU>

int main(int argc, char **argv) {
  Scale scale = choose_scale(argc, argv, 250, 5, 4, 10000);
  auto draw = [] { return next_random(1000) / 500.0 - 1; };
  for (int round = 0; round < scale.rounds; round++) {
    Eigen::MatrixXd matrix =
        Eigen::MatrixXd::NullaryExpr(scale.size, scale.size, draw);
    Eigen::VectorXd right = Eigen::VectorXd::NullaryExpr(scale.size, draw);
    Eigen::MatrixXd square = matrix.transpose() * matrix;
    Eigen::VectorXd sum =
        matrix.partialPivLu().solve(right) + square.llt().solve(right);
    mix_bytes(sum.data(), sum.size() * sizeof(double));
  }
  return report();
}
