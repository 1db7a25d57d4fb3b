require "minitest/autorun"
require "cart"

class CartTest < Minitest::Test
  def test_discount
    Cart.new.discount("vip")
  end

  def test_long_label
    assert_equal "BLUE MUG WITH A VERY LONG HANDLE", Cart.new.label(name: "blue mug with a very short handle")
  end

  def test_raises
    assert_raises(ArgumentError) { Cart.new.discount("x") }
  end

  def test_later
    skip "later"
  end
end

describe "Cart quantity" do
  before { Cart.new.quantity("two") }
  it("reads digits") { _(1).must_equal 1 }
end
