/// ```
/// assert_eq!(till::share(10, 2), 4);
/// ```
pub fn share(total: u32, people: u32) -> u32 {
    total / people
}

/// ```
/// let label: u32 = till::label();
/// ```
pub fn label() -> String {
    "till".into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nobody() {
        println!("sharing");
        share(10, 0);
    }

    #[test]
    #[should_panic]
    fn refuses_one() {
        share(10, 1);
    }

    #[test]
    #[should_panic(expected = "no people")]
    fn refuses_zero() {
        share(10, 0);
    }

    #[test]
    #[should_panic]
    fn rightly_panics() {
        share(1, 0);
    }

    #[test]
    fn parses() -> Result<(), std::num::ParseIntError> {
        "x".parse::<u32>().map(drop)
    }

    #[test]
    fn threaded() {
        std::thread::spawn(|| share(1, 0)).join().unwrap();
    }
}
