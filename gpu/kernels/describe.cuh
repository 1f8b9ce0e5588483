// Has the compiler spell out a user's kernel's parameter types, in the mangled name of probe().

namespace cf_describe {

// The letters are NumPy's; V is anything else.
template <class T>
constexpr int kLetter = 'V';
#define CF_LETTER(T, letter) \
  template <>                \
  constexpr int kLetter<T> = letter;
CF_LETTER(bool, 'b')
CF_LETTER(char, 'i')
CF_LETTER(signed char, 'i')
CF_LETTER(short, 'i')
CF_LETTER(int, 'i')
CF_LETTER(long, 'i')
CF_LETTER(long long, 'i')
CF_LETTER(unsigned char, 'u')
CF_LETTER(unsigned short, 'u')
CF_LETTER(unsigned, 'u')
CF_LETTER(unsigned long, 'u')
CF_LETTER(unsigned long long, 'u')
CF_LETTER(float, 'f')
CF_LETTER(double, 'f')
#undef CF_LETTER

// The size, then the letter, then whether it is a pointer.
template <class T>
constexpr int kCode = (sizeof(T) * 256 + kLetter<T>)*2;
template <class T>
constexpr int kCode<T*> = kLetter<T> == 'V' ? 'V' * 2 + 1 : kCode<T> + 1;
template <class T>
constexpr int kCode<const T*> = kCode<T*>;
template <class T>
constexpr int kCode<volatile T*> = kCode<T*>;
template <class T>
constexpr int kCode<const volatile T*> = kCode<T*>;
template <>
constexpr int kCode<void*> = 'V' * 2 + 1;

template <int... Codes>
struct List {};

template <class... Parameters>
List<kCode<Parameters>...> codes_of(void (*)(Parameters...));

template <class Codes>
__global__ void probe() {}

}  // namespace cf_describe
