@echo off
findstr sudo >nul || exit /b 0
echo No sudo.>&2
exit /b 2
