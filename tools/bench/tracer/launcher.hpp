// What the launch benchmarks share, as C functions so that Factor can call them too.
#pragma once

extern "C" {
void launcher_open();
void launcher_launch(int times);  // Launches an empty kernel, and waits.
double launcher_measure();        // The median nanoseconds that one such launch takes.

// The floor: CUPTI records each kernel and makes an empty callback, and the records are thrown
// away.
void launcher_start_floor();
void launcher_stop_floor();
}
