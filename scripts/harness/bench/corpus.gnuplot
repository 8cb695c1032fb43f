# Draws $ratios, which has a row for each program: its name, its instructions and its time.

# With a background of its own, it reads the same on a light page and on a dark one.
set terminal svg size 820,760 font "Helvetica,Arial,sans-serif,13" noenhanced background "white"

stats $ratios using 2 nooutput

set title "With the plugin, over the plain build (less is better)" font ",15"
set key top right Left reverse samplen 2
set border 1 linecolor "#555555"
set xtics nomirror scale 0 format "%gx"
set ytics nomirror scale 0
set grid xtics linetype 1 linecolor "#e4e4e4"
set xrange [0:1.4]
set yrange [-1:STATS_records]
set style fill solid noborder
set arrow from 1, graph 0 to 1, graph 1 nohead dashtype 2 front

# From Okabe and Ito's palette, for readers who are colour-blind.
plot $ratios using 2:0:(0):2:($0 - 0.35):($0 + 0.35):yticlabels(1) \
       with boxxyerror linecolor rgb "#56b4e9" title "Instructions", \
     $ratios using 3:0 with points pointtype 7 pointsize 0.6 linecolor rgb "#d55e00" title "Time"
