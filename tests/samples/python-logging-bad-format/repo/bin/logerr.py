from shop import cart
import logging
logging.warning("%d items", "two")
