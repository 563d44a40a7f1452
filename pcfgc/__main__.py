from pcfgc.cli import main

main()
