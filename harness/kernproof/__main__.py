from kernproof.cli.main import main

main()
