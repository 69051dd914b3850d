# A toxin from PyMOL's own demo data, turning as fast as it can be drawn.
load /usr/share/pymol/data/demo/1tii.pdb, toxin
show_as cartoon, toxin
show sticks, toxin and chain A
spectrum count
orient toxin
set internal_feedback, 0
viewport 1280, 720
mset 1 x360
util.mroll 1, 360, 1
set movie_fps, 0
set max_ups, 0
mplay
