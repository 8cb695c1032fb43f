"""One loop, in the words of driver.h. `i` counts its trips, and `v` passes from part to part."""

from random import Random

MAX_CHANNELS = 3

# With @ for the channel, and # for how many items a trip needs.
BUFFER_TESTS = {
    "index": ("AT(@) + # > @->size", "@->size - AT(@) < #", "!(AT(@) + # <= @->size)"),
    "pointer": ("@->end - @->next < #", "@->next + # > @->end"),
}
SINGLE_TESTS = {
    "index": ("AT(@) == @->size", "AT(@) >= @->size"),
    "pointer": ("@->next == @->end", "@->next >= @->end"),
}
# The item of a trip, and what follows its use.
RINGS = (
    ("@->data[AT(@)]", "if (++AT(@) >= @->size) AT(@) = 0;"),
    ("@->data[AT(@)]", "AT(@) = AT(@) + 1 < @->size ? AT(@) + 1 : 0;"),
    ("@->data[AT(@)]", "AT(@) = (AT(@) + @->step) % @->count;"),
    ("@->data[AT(@)]", "AT(@) = (AT(@) + 1) & (@->count - 1);"),
    ("@->data[AT(@)]", "if (++AT(@) == @->count) AT(@) = 0;"),
    ("@->data[AT(@)]", "if (AT(@) == 0) AT(@) = @->count; AT(@)--;"),
    ("@->data[AT(@)]", "AT(@) += @->step % @->count; if (AT(@) >= @->count) AT(@) -= @->count;"),
    ("*@->next", "if (++@->next >= @->end) @->next = @->data;"),
    ("@->data[i % @->count]", ""),
    ("@->data[(i * @->step + 3) % @->count]", ""),
    ("@->data[@->head % (u32)@->count]", "@->head++;"),
    ("@->data[@->head & (@->count - 1)]", "@->head++;"),
    ("@->data[@->head & (@->count - 1)]", "@->head -= @->step;"),
    ("@->data[(u64)(@->head + i) % @->count]", ""),
    ("@->data[MIN(AT(@) + i - (AT(@) + i >= @->count ? @->count : 0), @->count - 1)]", ""),
)
# With # for a signed place in the row.
BORDERS = (
    "v += @->data[CLAMP(#, @->count - 1)];",
    "v += @->data[MIN(MAX(#, 0), (long)@->count - 1)];",
    "v += @->data[MIN((u32)i < 2 ? 0 : (u32)i - 2, (u32)@->count - 1)];",
    "if (# >= 0 && # < (long)@->count) v += @->data[#];",
    "if ((u32)# < (u32)@->count) v += @->data[#] * 3;",
    "if (# < 0) v += 7; else if (# >= (long)@->count) v ^= 9; else v += @->data[#];",
    "if (# >= 0 && # < (long)@->count) @->data[#] = v;",
    "if ((u64)# >= (u64)@->count) fail(1, i); v += @->data[#];",
)
PERIODS = (
    "if (++@->head % (u32)@->count == 0) slow(@, 0);",
    "if ((++@->head & 63) == 0) slow(@, 0);",
    "if (--@->left == 0) slow(@, 0), @->left = @->count;",
    "if (i == @->size) slow(@, 0);",
)
PLAIN_PARTS = (
    "v += *gain;",
    "*sum += v;",
    "if (marks[i]) *sum ^= v;",
    "out[i] = v;",
    "v += out[i];",
    "wiped[i] = 0;",
    "if (marks[i]) v += late[0];",
    "if (marks[i]) out[kept++] = v + late[1];",
    "if (marks[i]) { if (used >= limit) fail(2, i); out[used++] = v; }",
    "if (v % 97 == 0) break;",
    "if (i >= limit) break;",
    "if (marks[i] > 1) continue;",
    "total += v;",
    "{ const Item *q = gain; if (i < lead) v += in[i], q = leader; if (i < *q) v += marks[i]; }",
    "if (is_freed) break; out[i] = v; if (!*reference) break;",
    " ".join(f"pixels[4 * i + {lane}] += colour[4 * tint + {lane}] * v;" for lane in range(4)),
)
# What a trip does with cursors that meet. Each way brings `at` and `hi` nearer, by one or by two.
SHORT_MOVES = (
    "out[AT] += v; at++;",
    "v += out[LO]; out[LO] = out[AT]; lo++, at++;",
    "hi--; out[HI] ^= v;",
    "if (v & 4) at++; else hi--;",
    "if (v & 8) lo++; at++;",
)
LONG_MOVES = ("hi--; v += out[HI] - out[AT]; at++;", "out[AT] = v; at += 2;")
# Each counts `i` from 0 to below `n`.
HEADS = (
    "for (; i < n; i++)",
    "for (; i != n; i++)",
    "for (long left = n; left > 0; left--, i++)",
    "for (const Item *p = in; p != in + n; p++, i++)",
    "for (u8 round = limit; round != (u8)(limit + n); round++, i++)",
    "for (; i < trips; i++)",
)


class Loop:
    def __init__(self, random: Random, name: str, unwinds: bool) -> None:
        self.random, self.name = random, name
        self.has_cleanup = unwinds and random.random() < 0.5
        # A letter for each channel: b for a buffer, and r for any other.
        self.roles = ""
        self.locals: list[str] = []
        kinds = (self.sink, self.sink, self.source, self.ring, self.ring, self.border, self.period)
        count = random.choice((0, 1, 1, 1, 2, 2, MAX_CHANNELS))
        parts = [random.choice(kinds)() for _ in range(count)]
        parts += random.sample(PLAIN_PARTS, random.choice((0, 1, 1, 2, 3)) + (count == 0))
        random.shuffle(parts)
        self.parts, self.head = parts, random.choice(HEADS)
        self.counter = random.choice(("int", "long", "u32", "u64"))
        if random.random() < (0.1 if count else 0.7):
            self.add_meeting_cursors()

    def add_meeting_cursors(self) -> None:
        random = self.random
        relation, bias = random.choice(("<", "<", "!=")), random.choice(("0", "0", "limit", "-7"))
        moves = random.choices(SHORT_MOVES + LONG_MOVES * (relation == "<"), k=3)
        part = "if (marks[i] > 1) {{ {} }} else if (marks[i]) {{ {} }} else {{ {} }}".format(*moves)
        for cursor in ("AT", "LO", "HI"):
            place = f"({cursor.lower()} - ({bias}))"
            checked = f"({{ if ((u64){place} >= limit) fail(4, i); {place}; }})"
            part = part.replace(cursor, random.choice((place, checked, checked)))
        ty = random.choice(("int", "long") + ("u32", "u64") * (bias != "-7"))
        self.locals.append(f"{ty} lo = {bias}, at = lo, hi = lo + n;")
        self.head = f"for (; at {relation} hi; i++)"
        self.parts.insert(0, part)

    def text(self) -> str:
        cleanup = "__attribute__((cleanup(clean_up))) int site = n;" * self.has_cleanup
        return "\n  ".join(
            [
                f"OUTLINED u64 {self.name}(PARAMETERS) {{",
                f"{self.counter} i = 0, kept = 0, used = 0;",
                f"u64 total = 0; {cleanup}",
                *self.locals,
                "const Item *leader = first_items; const u32 *colour = colours;",
                "long lead = lead_trips, tint = limit & 1;",
                f"{self.head} {{",
                "  Item v = in[i];",
                *(f"  {part}" for part in self.parts),
                "}",
                "return total * 1000 + kept * 500 + used * 200 + i;\n}\n",
            ]
        )

    def channel(self, role: str, text: str) -> str:
        name = "abc"[len(self.roles)]
        self.roles += role
        if role == "r" and "slow(" not in text and self.random.random() < 0.4:
            self.locals.append(f"Channel {name}_copy = *{name};")
            name = f"(&{name}_copy)"
        return self.perhaps_under_condition(text).replace("@", name)

    def perhaps_under_condition(self, text: str) -> str:
        return f"if (marks[i]) {{ {text} }}" if self.random.random() < 0.15 else text

    def buffer(self, on_slow_path: str, use: str, ends_in_zero: bool) -> str:
        """The test for room is made once, or for each item."""
        form, count = self.random.choice(("index", "pointer")), self.random.choice((1, 1, 1, 2, 3))
        item, end = ("@->data[AT(@)++]", "@->data[AT(@)]")
        if form == "pointer":
            item, end = "*@->next++", "*@->next"
        need = self.random.choice((1, count))
        test = self.random.choice(BUFFER_TESTS[form] + 2 * (need == 1) * SINGLE_TESTS[form])
        step = f"if ({test}) {on_slow_path} ".replace("#", str(need)) + use.format(item) * need
        return self.channel("b", step * (count // need) + f"{end} = 0;" * ends_in_zero)

    def sink(self) -> str:
        return self.buffer("slow(@, #);", "{} = v++; ", self.random.random() < 0.25)

    def source(self) -> str:
        refill = self.random.choice(("slow(@, #);", "{ if (!slow(@, #)) break; }"))
        return self.buffer(refill, "v += {}; ", ends_in_zero=False)

    def ring(self) -> str:
        item, step = self.random.choice(RINGS)
        use = self.random.choice(("v += {0};", "{0} = v;", "v = {0} += v;")).format(item)
        return self.channel("r", f"{use} {step}")

    def border(self) -> str:
        form, ty = self.random.choice(BORDERS), self.random.choice(("int", "long"))
        offsets = self.random.sample(
            ("- 2", "- 1", "+ 0", "+ 1", "+ 3", "- (int)@->step", "+ (int)@->step"),
            self.random.randint(1, 3),
        )
        return self.channel("r", " ".join(form.replace("#", f"(({ty})i {by})") for by in offsets))

    def period(self) -> str:
        return self.channel("r", self.random.choice(PERIODS))
