/* What the words of a nest mean in the function under test. */
#define NEST(name) OUTLINED u64 name
#define TRIP
#define ADD(T, a, b) ((T)(a) + (T)(b))
#define SUB(T, a, b) ((T)(a) - (T)(b))
#define MUL(T, a, b) ((T)(a) * (T)(b))
#define PLACES(T, n) (n)
#define AT(T, p, i) ((ptr)((T *)(p) + (i)))
#define LOAD(T, region, p) (*(T *)(p))
#define STORE(T, region, p, value) (*(T *)(p) = (value))
#define BYTES(region, p, size, writes) (p)
#define COPY memcpy
#define CHECKED(knob, index) (index)
