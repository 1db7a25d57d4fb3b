require('../src/nowhere');
