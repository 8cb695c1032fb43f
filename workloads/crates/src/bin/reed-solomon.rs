//! Encodes blocks, with RS(255, 223) if they are large, damages every other one, and corrects them.

use crate_workloads::{by_scale, picture, print_checksum};

fn main() {
    let (length, spare, errors) = by_scale((223, 32, 10), (6, 4, 1));
    let (encoder, decoder) = (reed_solomon::Encoder::new(spare), reed_solomon::Decoder::new(spare));
    let mut checks = Vec::new();
    for (number, block) in picture(length, 3000, 1).chunks(length).enumerate() {
        let mut sent = encoder.encode(block);
        (0..number % 2 * errors).for_each(|error| sent[error * 23] ^= 0x5a);
        let received = decoder.correct(&sent, None).unwrap();
        assert_eq!(received.data(), block);
        checks.extend_from_slice(received.ecc());
    }
    print_checksum(checks);
}
