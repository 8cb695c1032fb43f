//! Encodes blocks with RS(255, 223), damages every other one, and corrects them.

use crate_workloads::{picture, print_checksum};

fn main() {
    let spare = std::hint::black_box(32);
    let (encoder, decoder) = (reed_solomon::Encoder::new(spare), reed_solomon::Decoder::new(spare));
    let mut checks = Vec::new();
    for (number, block) in picture(223, 3000, 1).chunks(223).enumerate() {
        let mut sent = encoder.encode(block);
        (0..number % 2 * 10).for_each(|error| sent[error * 23] ^= 0x5a);
        let received = decoder.correct(&sent, None).unwrap();
        assert_eq!(received.data(), block);
        checks.extend_from_slice(received.ecc());
    }
    print_checksum(checks);
}
