"""Prints a function that stores through N pointers, each to one of 16 locals."""

import sys

LOCALS = 16

print("define i32 @f(i32 %x, ptr %keys) {")
for local in range(LOCALS):
    print(f"%v{local} = alloca i32")
for site in range(int(sys.argv[1])):
    print(f"%key{site} = load volatile i32, ptr %keys")
    chosen = "%v0"
    for local in range(1, LOCALS):
        print(f"%is{site}.{local} = icmp eq i32 %key{site}, {local}")
        print(f"%p{site}.{local} = select i1 %is{site}.{local}, ptr %v{local}, ptr {chosen}")
        chosen = f"%p{site}.{local}"
    print(f"store i32 %x, ptr {chosen}")
print("%result = load i32, ptr %v3\nret i32 %result\n}")
