class Cart
  class Invalid < StandardError; end
  RATES = { "VIP" => 20 }.freeze

  def discount(code)
    RATES.fetch(code)
  end

  def quantity(text)
    Integer(text)
  rescue ArgumentError
    raise Invalid, "bad quantity\nuse digits only"
  end

  def label(item)
    item[:name].upcase
  end

  def depth(level)
    depth(level + 1)
  end
end
