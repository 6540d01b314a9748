#include <stdio.h>

#include "scan.h"

int main(void) {
    int values[] = {3, 1, 4, 1, 5};
    if (exclusive_scan(values, 5) != 0) {
        fputs("no usable GPU\n", stderr);
        return 77;
    }
    printf("%d %d %d %d %d\n", values[0], values[1], values[2], values[3], values[4]);
    return 0;
}
