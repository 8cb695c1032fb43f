// State machines and decoders. Each lane has a stream of its own, with a byte
// in each word.

#include "gpu.h"

KERNEL tokenize(Buffer text, Buffer starts, Buffer tokens) {
  enum { SPACE, WORD, NUMBER, STRING, COMMENT } state = SPACE;
  int begin = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1),
      next = begin;
  for (int at = begin; at < end; ++at) {
    int c = LOAD(text, at);
    bool digit = c >= '0' && c <= '9', letter = c >= 'a' && c <= 'z';
    switch (state) {
    case SPACE:
      if (c == ' ')
        continue;
      state = digit      ? NUMBER
              : letter   ? WORD
              : c == '"' ? STRING
              : c == '#' ? COMMENT
                         : SPACE;
      STORE(tokens, next++, at << 3 | state);
      break;
    case WORD:
      if (letter)
        break;
      // Digits continue words too.
    case NUMBER:
      if (!digit) {
        state = SPACE;
        --at;
      }
      break;
    case STRING:
      if (c == '\\')
        ++at;
      else if (c == '"')
        state = SPACE;
      break;
    case COMMENT:
      if (c == '\n')
        state = SPACE;
    }
  }
  STORE(tokens, next, state == STRING ? -2 : -1);
}

KERNEL stack_machine(Buffer programs, Buffer inputs, Buffer out, int size,
                     int fuel) {
  STACK(stack);
  int pc = THREAD * size, top = 0, value = 0;
  while (fuel--) {
    int word = LOAD(programs, pc++), operand = word >> 8;
    switch (word & 255) {
    case 0:
      STORE(out, THREAD, value);
      return;
    case 1:
      if (top == STACK_SIZE)
        goto fault;
      STACK_STORE(stack, top++, value);
      value = operand;
      break;
    case 2:
      if (top == 0)
        goto fault;
      value += STACK_LOAD(stack, --top);
      break;
    case 3:
      if (top == 0)
        goto fault;
      value *= STACK_LOAD(stack, --top);
      break;
    case 4:
      value = LOAD(inputs, operand);
      break;
    case 5:
      if (value)
        break;
    case 6:
      pc += operand;
      break;
    default:
      goto fault;
    }
  }
fault:
  STORE(out, THREAD, ~pc);
}

KERNEL check_brackets(Buffer text, Buffer starts, Buffer out) {
  STACK(open);
  int depth = 0, at = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1);
  for (; at < end; ++at) {
    int c = LOAD(text, at);
    switch (c) {
    case '[':
    case '{':
      if (depth == STACK_SIZE)
        goto stop;
      STACK_STORE(open, depth++, c + 2);
      break;
    case ']':
    case '}':
      if (depth == 0 || STACK_LOAD(open, --depth) != c)
        goto stop;
      break;
    case '"':
      while (++at < end && (c = LOAD(text, at)) != '"')
        if (c == '\\')
          ++at;
    }
  }
  if (depth == 0)
    at = -1;
stop:
  STORE(out, THREAD, at);
}

KERNEL utf8_decode(Buffer bytes, Buffer starts, Buffer out, int strict) {
  int at = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1), next = at;
  while (at < end) {
    int c = LOAD(bytes, at++), more;
    if (c < 0x80) {
      STORE(out, next++, c);
      continue;
    }
    if (c < 0xc2 || c > 0xf4)
      goto invalid;
    more = c < 0xe0 ? 1 : c < 0xf0 ? 2 : 3;
    c &= 0x3f >> more;
    while (more--) {
      if (at == end || (LOAD(bytes, at) & 0xc0) != 0x80)
        goto invalid;
      c = c << 6 | (LOAD(bytes, at++) & 0x3f);
    }
    if (c < 0xd800 || c > 0xdfff) {
      STORE(out, next++, c);
      continue;
    }
  invalid:
    if (strict)
      break;
    STORE(out, next++, 0xfffd);
  }
  STORE(out, next, -1);
}

KERNEL run_lengths(Buffer bytes, Buffer starts, Buffer out, int width) {
  int at = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1);
  int next = THREAD * width, limit = next + width;
  while (at < end) {
    int code = LOAD(bytes, at++);
    if (code == 128)
      continue;
    if (code < 128) {
      if (next + code >= limit)
        break;
      for (int i = 0; i <= code; ++i)
        STORE(out, next++, LOAD(bytes, at++));
    } else {
      int value = LOAD(bytes, at++);
      for (int i = code; i < 257; ++i) {
        if (next == limit)
          return;
        STORE(out, next++, value);
      }
    }
  }
  while (next < limit)
    STORE(out, next++, 0);
}

KERNEL varints(Buffer bytes, Buffer starts, Buffer out, Buffer errors,
               int zigzag, int delta) {
  int at = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1), next = at,
      last = 0;
  while (at < end) {
    unsigned value = 0;
    for (int shift = 0;; shift += 7) {
      if (at == end || shift > 28) {
        STORE(errors, THREAD, at);
        return;
      }
      int byte = LOAD(bytes, at++);
      value |= (byte & 127u) << shift;
      if (byte < 128)
        break;
    }
    if (zigzag)
      value = value >> 1 ^ -(value & 1);
    if (delta)
      value = last += value;
    STORE(out, next++, value);
  }
}

KERNEL lz4_block(Buffer bytes, Buffer starts, Buffer out, Buffer sizes,
                 int room) {
  int at = LOAD(starts, THREAD), end = LOAD(starts, THREAD + 1),
      base = THREAD * room, size = 0;
  for (;;) {
    int token = LOAD(bytes, at++), length = token >> 4, byte;
    if (length == 15)
      do
        length += byte = LOAD(bytes, at++);
      while (byte == 255);
    if (at + length > end || size + length > room)
      goto corrupt;
    while (length--)
      STORE(out, base + size++, LOAD(bytes, at++));
    if (at == end)
      break;
    int offset = LOAD(bytes, at) | LOAD(bytes, at + 1) << 8;
    at += 2;
    if (offset == 0 || offset > size)
      goto corrupt;
    length = (token & 15) + 4;
    if (length == 19)
      do
        length += byte = LOAD(bytes, at++);
      while (byte == 255);
    if (size + length > room)
      goto corrupt;
    for (; length--; ++size)
      STORE(out, base + size, LOAD(out, base + size - offset));
  }
  STORE(sizes, THREAD, size);
  return;
corrupt:
  STORE(sizes, THREAD, -at);
}

KERNEL huffman(Buffer words, Buffer starts, Buffer counts, Buffer symbols,
               Buffer out, int room) {
  int at = LOAD(starts, THREAD), left = 0;
  unsigned bits = 0;
  for (int n = 0; n < room; ++n) {
    int code = 0, first = 0, index = 0;
    for (int length = 1;; ++length) {
      if (length > 15)
        return;
      if (left == 0) {
        bits = LOAD(words, at++);
        left = 32;
      }
      code |= bits & 1;
      bits >>= 1;
      --left;
      int count = LOAD(counts, length);
      if (code - first < count)
        break;
      index += count;
      first = (first + count) << 1;
      code <<= 1;
    }
    int symbol = LOAD(symbols, index + code - first);
    if (symbol == 256)
      break;
    STORE(out, THREAD * room + n, symbol);
  }
}
