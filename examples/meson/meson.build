# meson setup build --native-file cukiln.ini
project('app', 'cuda')
executable('app', 'app.cu')
