const test = require('tape');
test('cart', (t) => { t.equal(1, 2, 'counts items'); t.ok(true); t.end(); });
