/* The least program that uses an exported machine, to measure its size. */
#include "controller.h"

controller_reading readings[CONTROLLER_SENSORS];
volatile controller_wheels wheels;

int main(void)
{
    controller_memory memory;
    controller_reset(&memory);
    for (;;) wheels = controller_step(&memory, readings);
}
