const { expect } = require('chai');
const { total, load } = require('../src/cart');

describe('cart', () => {
  describe('when saved', () => {
    it('loads', () => { load('{'); });
  });
  it('counts', () => { expect({ count: 0 }).to.deep.equal({ count: 1 }); });
  it('settles', (done) => {}).timeout(20);
});

describe('checkout', () => {
  beforeEach(() => { total({}); });
  it('pays', () => {});
});
it('stands alone', () => { expect(1).to.equal(2); });
