require "cart"

RSpec.shared_examples "a total" do
  it("is positive") { expect(-1).to be > 0 }
end

RSpec.describe Cart do
  it "wraps a bad quantity" do
    Cart.new.quantity("two")
  end

  it "checks several things", :aggregate_failures do
    expect(Cart.new.discount("VIP")).to eq(25)
    expect([1, 2]).to include(3)
  end

  it "is not written yet" do
    pending "later"
    Cart.new.discount("x")
  end

  it "was fixed" do
    pending "later"
  end

  it "sends mail" do
    mailer = double("mailer")
    expect(mailer).to receive(:deliver).with(1)
    mailer.deliver(2)
  end

  it "rejects quietly" do
    expect {
      Cart.new.discount("x")
    }.to raise_error(ArgumentError)
  end

  context "with a coupon" do
    before { Cart.new.discount("vip") }
    after { Cart.new.label({}) }
    it("totals") { expect(1).to eq(1) }
  end

  it_behaves_like "a total"
  it { expect(Cart.new.discount("VIP")).to be_nil }
end
