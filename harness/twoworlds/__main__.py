from twoworlds._cli import main

main()
