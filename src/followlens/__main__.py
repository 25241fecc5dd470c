from followlens.cli import main

main()
