/** @jest-environment jsdom */
const { screen } = require('@testing-library/dom');

test('shows the button', () => {
  document.body.innerHTML = '<button>Pay now</button>';
  screen.getByText('Buy');
});
