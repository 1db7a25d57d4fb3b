function total(cart) {
  return cart.items.length;
}

function load(text) {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error('bad cart', { cause });
  }
}

module.exports = { total, load };
