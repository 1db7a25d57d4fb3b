function label(order) {
  return order.customer.name;
}

[{}].map(label);
