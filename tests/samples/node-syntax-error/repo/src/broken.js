const rates = {
  vip: 0.2
  staff: 0.3,
};
