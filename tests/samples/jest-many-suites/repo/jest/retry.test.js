jest.retryTimes(1, { logErrorsBeforeRetry: true });
let tries = 0;
test('warms up', () => { expect(++tries).toBe(2); });
