from spacy_disfl.cli import main

main()
