#define TWICE(x) ((x) * factor)
int main(void) {
    int unused;
    return TWICE(2);
}
