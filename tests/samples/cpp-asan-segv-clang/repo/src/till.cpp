#include <string>
#include <vector>
namespace shop {
struct Item { int price; };
int price(const std::vector<Item *> &items, std::string name) {
    return items[0]->price;
}
}
int main() {
    return shop::price({nullptr}, "mug");
}
