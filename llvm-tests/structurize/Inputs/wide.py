"""Print a function of size N whose structured form would need N*N phi inputs.

Usage: wide.py exits|entries|checks N
"""

import sys

shape, size = sys.argv[1], int(sys.argv[2])
numbers = range(size)
print("declare i1 @test()\ndeclare i32 @get()\ndeclare void @use(i32)")
print("define void @wide() {\nentry:")
if shape == "exits":
    # A loop with N exits, of which the last two need N values.
    print("br label %b0")
    for i in numbers:
        print(f"b{i}: %c{i} = call i1 @test()\n%v{i} = call i32 @get()")
        print(f"br i1 %c{i}, label %{'done' if i < size - 1 else 'last'}, label %b{i + 1}")
    print(f"b{size}: %d = call i1 @test()\nbr i1 %d, label %b0, label %last\nlast:")
    print(*(f"call void @use(i32 %v{i})" for i in numbers), "ret void", sep="\n")
elif shape == "entries":
    # A cycle with N entries, of which one has N phis.
    print("%x = call i32 @get()\nswitch i32 %x, label %done [")
    print(*(f"i32 {i}, label %b{i}" for i in numbers), "]\nb0:", sep="\n")
    print(*(f"%v{i} = phi i32 [ {i}, %entry ], [ %x, %b{size} ]" for i in numbers), sep="\n")
    print(*(f"call void @use(i32 %v{i})" for i in numbers), "br label %b1", sep="\n")
    for i in numbers[1:]:
        print(f"b{i}: %c{i} = call i1 @test()\nbr i1 %c{i}, label %done, label %b{i + 1}")
    print(f"b{size}: br label %b0")
else:
    # An edge with N phi inputs that has to pass N joins.
    print("%x = call i32 @get()\n%c = call i1 @test()\nbr i1 %c, label %side, label %b0")
    print("side: %d = call i1 @test()\nbr i1 %d, label %last, label %b0")
    for i in numbers:
        print(f"b{i}: %c{i} = call i1 @test()\nbr i1 %c{i}, label %b{i + 1}, label %t{i}")
        print(f"t{i}: %d{i} = call i1 @test()\nbr i1 %d{i}, label %b{i + 1}, label %done")
    print(f"b{size}: br label %last\nlast:")
    print(*(f"%v{i} = phi i32 [ {i}, %side ], [ %x, %b{size} ]" for i in numbers), sep="\n")
    print(*(f"call void @use(i32 %v{i})" for i in numbers), "br label %done", sep="\n")
print("done: ret void\n}")
