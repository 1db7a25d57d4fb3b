class OutOfStock extends Error { constructor(m) { super(m); this.name = 'OutOfStock'; this.sku = 'mug'; } }
process.emitWarning('old option');
console.trace('here');
console.error('request failed:', new OutOfStock('none left\nof mug'));
