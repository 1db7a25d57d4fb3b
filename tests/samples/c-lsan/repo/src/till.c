#include <stdlib.h>
struct node { struct node *next; };
static void push(void) {
    struct node *head = malloc(sizeof *head);
    head->next = malloc(sizeof *head);
    head = 0;
}
int main(void) {
    push();
    return calloc(1, 99) == 0;
}
