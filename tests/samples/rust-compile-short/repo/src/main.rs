fn total(cents: u32) -> u32 {
    cents
}

fn main() {
    total("12");
    printn!("done");
}
