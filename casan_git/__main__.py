from casan_git.start import start

start()
