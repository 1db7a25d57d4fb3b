#[test]
fn label_is_upper_case() {
    assert_eq!(till::label(), "TILL", "on receipt {}", 7);
}
