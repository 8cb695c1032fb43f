// `String::push` of hexadecimal digits.
include!("../harness.rs");

#[inline(never)]
fn kernel(out: &mut String, numbers: &[u32]) {
    let digit = |number: u32| (number & 15) as u8 + if number & 15 < 10 { b'0' } else { b'a' - 10 };
    if cfg!(after) {
        return unsafe { out.as_mut_vec() }.extend(numbers.iter().map(|&number| digit(number)));
    }
    for &number in numbers {
        out.push(digit(number) as char);
    }
}

fn main() {
    let input = numbers(4000);
    measure(1, |out| {
        let mut text = String::with_capacity(4000);
        kernel(black_box(&mut text), &input);
        out[0] = text.as_bytes()[3999].into();
    });
}
