#include <algorithm>
#include <vector>
struct Item { int price; };
void add(int a, int b);
int main() {
    std::vector<Item> items;
    std::find(items.begin(), items.end(), Item{});
    add(1);
}
