import '../src/nowhere';
