from .report import check as check
from .report import check_file as check_file
