require "test/unit"
require "cart"

class CartTest < Test::Unit::TestCase
  def test_discount
    Cart.new.discount("vip")
  end

  def test_rate
    assert_equal 25, Cart.new.discount("VIP")
  end
end
