//! Estimates the pitch of the notes of a scale.

fn main() {
    const RATE: usize = 44_100;
    let estimator = yin::Yin::init(0.1, 60.0, 1500.0, std::hint::black_box(RATE));
    for note in 0..48 {
        let step = std::f64::consts::TAU * 82.41 * 2f64.powf(f64::from(note) / 12.0) / RATE as f64;
        let tone =
            |at: u32| (step * f64::from(at)).sin() + (2.0 * step * f64::from(at)).sin() / 3.0;
        println!("{:.3}", estimator.estimate_freq(&Vec::from_iter((0..4096).map(tone))));
    }
}
