//! Doubles as Redis prints them.
//!
//! It finds digits with Loitsch's Grisu2, which now and then gives more than the shortest: `1e23`
//! comes out as `99999999999999990000000`. So Rust's own printing will not do.

use std::cell::Cell;

use super::LongDouble;

/// Powers of ten are taken from every eighth one, starting here.
const FIRST_POWER: i32 = -348;
const POWER_STEP: i32 = 8;
const POWER_COUNT: usize = 87;
/// Whole numbers up to this size print in full.
const LARGEST_WHOLE: f64 = (1u64 << 62) as f64;

/// A score as replies show it.
pub fn format_double(number: f64) -> String {
    let mut text = String::from(if number.is_sign_negative() && !number.is_nan() { "-" } else { "" });
    let size = number.abs();
    if !size.is_finite() {
        return text + if size.is_nan() { "nan" } else { "inf" };
    }
    if size <= LARGEST_WHOLE && size as u64 as f64 == size {
        return text + &(size as u64).to_string();
    }
    let (significand, power) = find_digits(size);
    let digits = significand.to_string();
    let point = digits.len() as i32 + power;
    let magnitude = (point - 1).abs();
    let zeros = |count: i32| "0".repeat(count as usize);
    if (0..8).contains(&power) {
        text.extend([digits, zeros(power)]);
    } else if power >= 0 || (power <= -7 && magnitude >= 4) {
        let (first, rest) = digits.split_at(1);
        let (dot, sign) = (if rest.is_empty() { "" } else { "." }, if point > 0 { "e+" } else { "e-" });
        text.extend([first, dot, rest, sign, &magnitude.to_string()]);
    } else if point > 0 {
        let (whole, fraction) = digits.split_at(point as usize);
        text.extend([whole, ".", fraction]);
    } else {
        text.extend(["0.", &zeros(-point), &digits]);
    }
    text
}

/// Digits, and the power of ten to multiply them by, that read back as this positive number.
fn find_digits(number: f64) -> (u64, i32) {
    const HIDDEN_BIT: u64 = 1 << 52;
    let (biased, fraction) = ((number.to_bits() >> 52) as i32, number.to_bits() % HIDDEN_BIT);
    let mantissa = fraction + if biased == 0 { 0 } else { HIDDEN_BIT };
    // In quarters of the last place, so that the points half way to each neighbour are whole.
    let (middle, gap_below) = (mantissa << 2, if mantissa == HIDDEN_BIT { 1 } else { 2 });
    let shift = (middle + 2).leading_zeros();
    let (scale, fraction_bits, decimal_power) = choose_scale(biased.max(1) - 1077 - shift as i32);
    let scaled = |value: u64| ((u128::from(value << shift) * u128::from(scale) + (1 << 63)) >> 64) as u64;
    let upper = scaled(middle + 2) - 1;
    let (mut width, mut distance) =
        (u128::from(upper - scaled(middle - gap_below) - 1), u128::from(upper - scaled(middle)));

    // Takes digits from the upper bound until what is left of it lies within the interval.
    let (mut digits, mut rest, mut place) = (0, u128::from(upper), 9);
    let mut unit = 1_000_000_000u128 << fraction_bits;
    loop {
        digits = digits * 10 + (rest / unit) as u64;
        rest %= unit;
        if rest < width || (rest == width && place >= 0) {
            break;
        }
        place -= 1;
        if place >= 0 {
            unit /= 10;
        } else {
            (rest, width, distance) = (rest * 10, width * 10, distance * 10);
        }
    }
    // Then lowers the last digit for as long as that comes closer.
    while rest < distance && width - rest >= unit && 2 * rest + unit < 2 * distance {
        digits -= 1;
        rest += unit;
    }
    (digits, place - decimal_power)
}

/// A power of ten that leaves 32 to 60 bits of fraction in a 64-bit number with this binary
/// exponent: its significand, that count of bits, and which power it is.
fn choose_scale(exponent: i32) -> (u64, i32, i32) {
    thread_local!(static POWERS: [Cell<(u64, i32)>; POWER_COUNT] = const { [const { Cell::new((0, 0)) }; _] });
    let estimate = (-f64::from(exponent + POWER_COUNT as i32) * std::f64::consts::LOG10_2) as i32;
    let mut index = (estimate - FIRST_POWER) / POWER_STEP;
    loop {
        let power = FIRST_POWER + index * POWER_STEP;
        let (significand, own_exponent) = POWERS.with(|powers| {
            let known = &powers[index as usize];
            if known.get().0 == 0 {
                known.set(
                    LongDouble::parse(format!("1e{power}").as_bytes()).map_or((1, 0), LongDouble::parts),
                );
            }
            known.get()
        });
        match -(exponent + own_exponent + 64) {
            ..32 => index -= 1,
            61.. => index += 1,
            fraction_bits => return (significand, fraction_bits, power),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_double_reads_back() {
        let mut bits = 1u64;
        let random = std::iter::repeat_with(|| {
            bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            f64::from_bits(bits)
        });
        let edges = [f64::MAX, f64::MIN_POSITIVE, 5e-324, -0.0, 0.5, f64::NEG_INFINITY];
        for number in random.take(50_000).chain(edges).filter(|number| !number.is_nan()) {
            assert_eq!(super::format_double(number).parse().map(f64::to_bits), Ok(number.to_bits()));
        }
    }
}
