all:
	$(MAKE) check

check:
	test -f VERSION

deploy:
	bash scripts/deploy.sh
