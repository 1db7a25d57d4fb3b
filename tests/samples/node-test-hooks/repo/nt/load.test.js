require('../src/broken');
