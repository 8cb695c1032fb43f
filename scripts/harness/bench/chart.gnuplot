# Draws $ratios, which has a heading, a row for each pass and a column for each program.

# With a background of its own, it reads the same on a light page and on a dark one.
set terminal svg size 820,400 font "Helvetica,Arial,sans-serif,13" noenhanced background "white"

stats $ratios skip 1 using 2 nooutput
passes = STATS_records
programs = STATS_columns - 1

set title "How many times as fast as LLVM's passes, on unoptimised IR" font ",15"
set key top left reverse Left samplen 2
set border 3 linecolor "#555555"
set bmargin 4
set rmargin 2
set xtics nomirror scale 0 textcolor "black"
set ytics nomirror scale 0 format "%gx"
set grid ytics linetype 1 linecolor "#e4e4e4"
set xrange [-0.5:passes - 0.5]
set yrange [0:*]
set offsets 0, 0, 1, 0

width = 0.8 / programs
set boxwidth 0.92 * width absolute
set style fill solid noborder
place(pass, program) = pass + (program - (programs + 1) / 2.0) * width

# From Okabe and Ito's palette, for readers who are colour-blind.
colours = "#0072b2 #e69f00 #009e73"

plot for [i = 1:programs] $ratios using (place($0, i)):i + 1 \
       with boxes linecolor rgb word(colours, i) title columnheader(i + 1), \
     for [i = 1:programs] $ratios skip 1 using (place($0, i)):i + 1:(strcol(i + 1)."x") \
       with labels offset 0, 0.6 font ",12" notitle, \
     $ratios skip 1 using 0:(0):xticlabels(1) with dots linecolor "#555555" notitle, \
     1 with lines dashtype 2 linecolor "black" title "LLVM"
