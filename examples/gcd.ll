; Euclid's algorithm as a front end emits it, with every variable on the stack.
define i32 @gcd(i32 %x, i32 %y) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  br label %head

head:
  %divisor = load i32, ptr %b
  %finished = icmp eq i32 %divisor, 0
  br i1 %finished, label %done, label %body

body:
  %dividend = load i32, ptr %a
  %rest = urem i32 %dividend, %divisor
  store i32 %divisor, ptr %a
  store i32 %rest, ptr %b
  br label %head

done:
  %result = load i32, ptr %a
  ret i32 %result
}
