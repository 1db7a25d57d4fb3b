import './src/nowhere.js';
