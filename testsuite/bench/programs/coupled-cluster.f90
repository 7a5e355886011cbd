! The particle-particle ladder term of coupled-cluster theory: a contraction over two indices.
include 'bench.inc'

subroutine ladder(no, nv, integrals, amplitudes, residual)
  implicit none
  integer no, nv, i, j, a, b, c, d
  double precision integrals(nv, nv, nv, nv), amplitudes(no, no, nv, nv), residual(no, no, nv, nv)
  do i = 1, no
    do j = 1, no
      do a = 1, nv
        do b = 1, nv
          do c = 1, nv
            do d = 1, nv
              residual(i, j, a, b) = residual(i, j, a, b) + 0.5d0*integrals(d, c, b, a)*amplitudes(i, j, c, d)
            end do
          end do
        end do
      end do
    end do
  end do
end subroutine

program coupled_cluster
  use bench
  implicit none
  real(dp), allocatable :: integrals(:, :, :, :), amplitudes(:, :, :, :), residual(:, :, :, :)
  integer :: no, nv, round
  nv = argument(1)
  no = argument(3)
  allocate (integrals(nv, nv, nv, nv), amplitudes(no, no, nv, nv))
  call randomise(integrals)
  call randomise(amplitudes)
  residual = amplitudes
  call start_clock()
  do round = 1, argument(2)
    call ladder(no, nv, integrals, amplitudes, residual)
  end do
  call stop_clock()
  call report(size(residual), residual)
end program
