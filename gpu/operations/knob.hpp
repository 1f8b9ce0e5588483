#pragma once
#include <cstdlib>
namespace cofactor::gpu {
extern int g_knobs[32];
inline int knob(int which, int fallback) { return g_knobs[which] ? g_knobs[which] : fallback; }
}
