//! Estimates the pitch of the notes of a scale.

fn main() {
    let (rate, samples, notes) = crate_workloads::by_scale((44_100, 4096, 48), (3000, 64, 2000));
    let estimator = yin::Yin::init(0.1, 60.0, 1500.0, rate);
    for note in 0..notes {
        let step =
            std::f64::consts::TAU * 82.41 * 2f64.powf(f64::from(note % 48) / 12.0) / rate as f64;
        let tone =
            |at: u32| (step * f64::from(at)).sin() + (2.0 * step * f64::from(at)).sin() / 3.0;
        println!("{:.3}", estimator.estimate_freq(&Vec::from_iter((0..samples).map(tone))));
    }
}
