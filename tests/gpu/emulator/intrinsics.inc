// Stands in for gpu/kernels/intrinsics.cuh.
#pragma once

namespace cf {

inline float half_to_float(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
inline unsigned short round_to_half(double value) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value));
}

inline unsigned long long load_relaxed(const unsigned long long* word) { return *word; }
inline void store_relaxed(unsigned long long* word, unsigned long long value) { *word = value; }

using SharedAddress = char*;
inline SharedAddress dynamic_shared_memory() { return emulated_shared; }
inline void copy_16_bytes_async(char* to, const void* from) { __builtin_memcpy(to, from, 16); }
inline void commit_copies() {}
template <int Pending>
inline void wait_for_copies() {}

inline void load_matrices(unsigned (&to)[4], SharedAddress row) {
  emulator::Offer own;
  __builtin_memcpy(&own, row, 16);
  const emulator::Offer* rows = emulator::current->exchange(own);
  const unsigned lane = emulator::lane();
  for (int matrix = 0; matrix < 4; ++matrix) to[matrix] = rows[8 * matrix + lane / 4].words[lane % 4];
}

inline void multiply_add(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  const emulator::Offer* lanes = emulator::current->exchange({{a[0], a[1], a[2], a[3], b0, b1}});
  for (int sum = 0; sum < 4; ++sum) {
    const int row = emulator::lane() / 4, column = emulator::lane() % 4 * 2 + sum % 2;
    for (int k = 0; k < 16; ++k) {
      const unsigned x = lanes[4 * row + k % 8 / 2].words[sum / 2 + k / 8 * 2];
      const unsigned y = lanes[4 * column + k % 8 / 2].words[4 + k / 8];
      sums[sum] += half_to_float(x >> k % 2 * 16) * half_to_float(y >> k % 2 * 16);
    }
  }
}

}  // namespace cf
