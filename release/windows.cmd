@echo off
rem Builds the zip into build\dist, and tries it. In an x64 Native Tools prompt, with VCPKG_ROOT set.
setlocal
cd /d "%~dp0.."
nmake /f Makefile.win BUILD=build\release "CMAKE_FLAGS=--preset release %CMAKE_FLAGS%" || exit /b 1
cpack --config build\release\CPackConfig.cmake -B build\release || exit /b 1
cmake -E make_directory build\dist
copy build\release\lehmer-*.zip build\dist || exit /b 1

rem Unpacked, and with no DLL from the toolkit or from vcpkg in reach.
cmake -E rm -rf build\release\trial
mkdir build\release\trial
cd build\release\trial
for %%z in (..\lehmer-*.zip) do cmake -E tar xf %%z || exit /b 1
set PATH=%SystemRoot%\System32
for /d %%d in (lehmer-*) do %%d\bin\lehmer.exe 86243 > output.txt
findstr /c:"M( 86243 )P" output.txt || exit /b 1
